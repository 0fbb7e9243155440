// Glue only: draws the figures that Python made with Plotly.react, and reports clicks.
const INK = "#1F2328" // as in figures/style.py
const CONFIG = {
  displaylogo: false,
  showTips: false,
  showSendToCloud: false,
  modeBarButtonsToRemove: ["autoScale2d", "select2d", "zoomIn2d", "zoomOut2d"],
}

function mount(parent, key) {
  const node = parent.appendChild(document.createElement("div"))
  node.dataset.chart = key
  node.draw = async figure => {
    ;[node.figure, node.json] = [figure, JSON.stringify(figure)]
    await hub.plotly
    // The main plots get to the screen before the others take their turn.
    if (!node.isLive) await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)))
    if (node.figure !== figure || !node.isConnected) return
    const style = getComputedStyle(node)
    const { color, fontFamily } = style
    for (const { meta, colorscale, textfont } of figure.data.filter(trace => trace.meta?.neutral)) {
      if (textfont) textfont.color = color
      for (const stop of colorscale.filter(stop => stop[1] === meta.neutral))
        stop[1] = style.getPropertyValue("--st-secondary-background-color")
    }
    for (const { marker } of figure.data) if (marker?.line?.color === INK) marker.line.color = color
    figure.layout.font = { color, family: fontFamily, size: 13 }
    figure.layout.modebar = { bgcolor: "rgba(0,0,0,0)", color: "#8C929B", activecolor: color }
    figure.layout.uirevision = node.view
    // Plotly itself remembers a turn of the camera, but not a zoom.
    const scene = node._fullLayout?.uirevision === node.view && node._fullLayout.scene?._scene
    if (scene && figure.layout.scene) figure.layout.scene.camera = scene.getCamera()
    // A plot of a fixed shape gives up the height that a narrow window would leave blank.
    const fitted = node.clientWidth / figure.layout.meta?.aspect + 24
    figure.layout.height = fitted > 100 ? Math.min(node.height, Math.round(fitted)) : node.height
    node.style.minHeight = `${figure.layout.height}px`
    node.drawing = true
    const config = { ...CONFIG, displayModeBar: !figure.layout.meta?.plain && "hover" }
    await (node.drawn = Plotly.react(node, { ...figure, config }))
    node.drawing = false
    node.resizer ??= listen(node)
  }
  // What is unchanged or out of sight can wait for the rerun that follows.
  node.preview = figure => {
    const { top, bottom } = node.getBoundingClientRect()
    if (top < innerHeight && bottom > 0 && JSON.stringify(figure) !== node.json) return node.draw(figure)
  }
  return node
}

function listen(node) {
  const report = points => node.drawing || node.pick?.({ points, at: Date.now() })
  const rows = points => points.map(point => point.customdata ?? point.pointNumber)
  const chosen = () => node.data.flatMap(t => (t.selectedpoints ?? []).map(at => t.customdata[at]))
  let pressed, held
  node.on("plotly_click", ({ points, event }) => {
    const picked = [...(event?.shiftKey ? chosen() : []), ...rows(points.slice(0, 1))]
    if (node._fullLayout.scene && pressed) held = picked
    else report(picked)
  })
  // In 3D a press counts as a click at once, though it may be the start of a turn.
  node.addEventListener("pointerdown", event => ([pressed, held] = [event, null]))
  node.addEventListener("pointerup", ({ x, y }) => {
    if (held && Math.hypot(x - pressed.x, y - pressed.y) < 4) report(held)
    pressed = held = null
  })
  node.on("plotly_selected", event => event?.lassoPoints && report(rows(event.points)))
  node.on("plotly_deselect", () => report([]))
  const resizer = new ResizeObserver(() => {
    if (node.clientWidth && Math.abs(node.clientWidth - node._fullLayout.width) > 1) {
      delete node.figure.layout.width
      node.draw(node.figure).then(() => node._fullLayout && Plotly.Plots.resize(node))
    }
  })
  resizer.observe(node)
  return resizer
}

export default function ({ parentElement, data, setTriggerValue }) {
  const node = parentElement.querySelector("[data-chart]") ?? mount(parentElement, data.key)
  hub.charts.set(data.key, node)
  node.isLive = data.revision !== null
  // The main plots grow with the window.
  const growth = !node.isLive ? 1 : Math.max(Math.min(innerHeight / 768, innerWidth / 1366, 1.6), 1)
  node.height = Math.round(data.height * growth)
  node.style.minHeight ||= `${node.height}px`
  node.view = data.view
  node.pick = data.pickable ? value => setTriggerValue("picked", value) : null
  // A rerun that began before the latest slider move must not undo that move's preview.
  const isStale = node.isLive && data.revision < hub.revision && node.figure
  const look = `${data.figure}${data.revision}${node.height}${getComputedStyle(node).color}`
  if (!isStale && look !== node.look) {
    node.look = look
    node.draw(JSON.parse(data.figure))
  }
  return async () => {
    if (hub.charts.get(data.key) === node) hub.charts.delete(data.key)
    await node.drawn // Plotly throws if a chart is purged while it draws
    node.resizer?.disconnect()
    window.Plotly?.purge(node)
  }
}
