// Mounted after the numbers: they are no longer pending, unless a slider has moved since.
export default function ({ data }) {
  if (data.revision >= hub.revision) delete document.body.dataset.pending
}
