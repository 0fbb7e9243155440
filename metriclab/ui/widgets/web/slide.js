// Glue only: Plotly turns the figure that Python made into a file.
export default function ({ parentElement, data }) {
  for (const button of parentElement.querySelectorAll("button"))
    button.onclick = async () => {
      await hub.plotly
      const figure = JSON.parse(data.figure)
      const { format, scale } = button.dataset
      const { width, height } = figure.layout
      Plotly.downloadImage(figure, { format, scale: +scale, width, height, filename: "before_and_after" })
    }
}
