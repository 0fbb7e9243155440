// Mounted after the numbers: they are no longer pending, unless a slider has moved since.
export default function ({ data }) {
  if (data.revision >= (window.metriclab?.revision ?? 0)) delete document.body.dataset.pending
}
