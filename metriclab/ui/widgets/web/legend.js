// Glue only: lists the entries that Python made, as text, and reports clicks.
const make = (tag, properties) => Object.assign(document.createElement(tag), properties)

export default function ({ parentElement, data, setTriggerValue }) {
  const entries = data.entries.map(({ name, colour, hidden, scale, ends }) => {
    const swatch = make("i", { className: scale ? "scale" : "" })
    swatch.style.background = colour ?? `linear-gradient(to right, ${scale})`
    const entry = make(scale ? "span" : "button", { title: scale ? name : `Hide or show ${name}` })
    entry.append(...(scale ? [`${name}: ${ends[0]}`, swatch, ends[1]] : [swatch, name]))
    if (!scale) Object.assign(entry, { ariaPressed: !hidden, onclick: () => setTriggerValue("toggled", name) })
    return entry
  })
  parentElement.querySelector(".plot-legend").replaceChildren(...entries, make("small", { textContent: data.note }))
}
