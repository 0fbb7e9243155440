// Glue only: asks Python for a preview while a slider moves, and for a rerun once it rests.
const REST_MS = 300
const RETRY_MS = 3000

const places = panel => Object.fromEntries([...panel.querySelectorAll("input")].map(i => [i.name, +i.value]))

// One request is in flight at a time, and the newest position wins.
async function preview(panel) {
  if (panel.busy) return
  panel.busy = true
  try {
    for (let asked; asked !== hub.revision; ) {
      asked = hub.revision
      const request = { method: "POST", body: JSON.stringify(places(panel)) }
      const response = await fetch(`${hub.base}metriclab/preview/${panel.data.token}`, request).catch(() => null)
      const figures = response?.ok ? await response.json() : {}
      if (!panel.isConnected || panel.data.revision >= asked) return
      await Promise.all(Object.entries(figures).map(([key, figure]) => hub.charts.get(key)?.preview(figure)))
    }
  } finally {
    panel.busy = false
  }
}

// Said again until Python has heard it: the connection may have dropped, or the server restarted.
function rest(panel, wait) {
  if (panel.data.revision >= hub.revision) return
  panel.rest({ places: places(panel), revision: hub.revision, at: Date.now() })
  panel.timer = setTimeout(() => rest(panel, Math.min(2 * wait, 4 * RETRY_MS)), wait)
}

function describe(input) {
  const text = input.slider.texts[input.value]
  input.setAttribute("aria-valuetext", text)
  input.setAttribute("aria-valuenow", input.slider.stops[input.value])
  input.parentElement.querySelector("output").textContent = text
}

function addRow(panel, name) {
  const row = panel.appendChild(document.createElement("label"))
  row.innerHTML = '<b></b><output></output><input type="range" role="slider" min="0"><small></small>'
  const input = Object.assign(row.querySelector("input"), { name })
  input.oninput = () => {
    describe(input)
    hub.revision = Math.max(hub.revision, panel.data.revision) + 1
    document.body.dataset.pending = ""
    clearTimeout(panel.timer)
    panel.timer = setTimeout(() => rest(panel, RETRY_MS), REST_MS)
    preview(panel)
  }
  return input
}

export default function ({ parentElement, data, setStateValue }) {
  const panel = parentElement.querySelector(".live-sliders")
  const isNewSession = panel.data && panel.data.token !== data.token
  panel.data = data
  panel.rest = value => setStateValue("rested", value)
  hub.revision = Math.max(hub.revision, data.revision)
  if (isNewSession) {
    clearTimeout(panel.timer)
    panel.timer = setTimeout(() => rest(panel, RETRY_MS), REST_MS)
  }
  const names = data.sliders.map(slider => slider.name)
  if (`${names}` !== `${Object.keys(places(panel))}`) panel.replaceChildren()
  for (const slider of data.sliders) {
    const known = panel.querySelector(`input[name="${slider.name}"]`)
    if (known && data.revision < hub.revision) continue
    const input = Object.assign(known ?? addRow(panel, slider.name), { slider, max: slider.stops.length - 1 })
    input.value = slider.place
    input.setAttribute("aria-label", slider.label)
    input.setAttribute("aria-valuemin", slider.stops[0])
    input.setAttribute("aria-valuemax", slider.stops.at(-1))
    input.parentElement.querySelector("b").textContent = slider.label
    input.parentElement.querySelector("small").textContent = slider.hint
    describe(input)
  }
  return () => {
    clearTimeout(panel.timer)
    hub.revision = 0
    delete document.body.dataset.pending
  }
}
