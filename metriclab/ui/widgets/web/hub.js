// Heads every script: what the charts and the sliders of one tab share.
const hub = (window.metriclab ??= { charts: new Map(), revision: 0 })
hub.base ??= document.querySelector('script[src*="static/js/"]').src.split("static/js/")[0]
hub.plotly ??= new Promise(onload => {
  const src = `${hub.base}metriclab/plotly.min.js`
  document.head.append(Object.assign(document.createElement("script"), { src, onload }))
})
