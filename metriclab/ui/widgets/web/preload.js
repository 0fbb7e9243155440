// Mounted first, so that the hub loads Plotly while Python is still importing and training.
export default function () {}
