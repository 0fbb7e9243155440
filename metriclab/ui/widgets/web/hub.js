// Heads every script: what the charts and the sliders of one tab share.
const hub = (window.metriclab ??= { charts: new Map(), revision: 0 })
hub.base ??= document.querySelector('script[src*="static/js/"]').src.split("static/js/")[0]
// A new setting rewrites the address in place, so that Back leaves the page and is never a dead step.
if (!hub.push && history.state)
  // The first address was written before this script ran. Back passes over the one that it replaced.
  addEventListener("popstate", ({ state }) => state || location.hash || history.back())
hub.push ??= history.pushState.bind(history)
history.pushState = (state, title, url) =>
  new URL(url, location).pathname === location.pathname ? history.replaceState(state, title, url) : hub.push(state, title, url)
hub.plotly ??= new Promise(onload => {
  const src = `${hub.base}metriclab/plotly.min.js`
  document.head.append(Object.assign(document.createElement("script"), { src, onload }))
})
