// Mounted first, so that the hub loads Plotly while Python is still importing and training.
const DOWNLOADS = ":is([data-testid=stDownloadButton], .slide-buttons) button"
const isBusy = () => "pending" in document.body.dataset || !!document.querySelector("[data-test-script-state=running]")

// A download that is asked for while the page catches up would be of the old settings, so it waits.
function holdDownload(event) {
  const label = event.target.closest?.(DOWNLOADS)?.innerText
  if (!label || !isBusy()) return
  event.stopPropagation()
  const timer = setInterval(() => {
    if (isBusy()) return
    clearInterval(timer)
    ;[...document.querySelectorAll(DOWNLOADS)].find(button => button.innerText === label)?.click()
  }, 100)
}

export default function () {
  addEventListener("click", (hub.holdDownload ??= holdDownload), true)
}
