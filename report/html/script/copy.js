// Copying to the clipboard. Each attempt ends in a message that says whether it worked.

// A browser that waits for a permission never answers, so it gets only this long.
const CLIPBOARD_TIMEOUT_MS = 1000;
let toastTimer;

// showToast shows a message at the foot of the window, and has a screen reader read it.
function showToast(message, isFailure) {
  const toast = byId("toast");
  toast.textContent = message;
  toast.className = isFailure ? "failure" : "";
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), isFailure ? 10000 : 3000);
}

// writeClipboard copies a text with the Clipboard API. It returns why that failed, or "" if it worked.
async function writeClipboard(text) {
  if (!navigator.clipboard) return "the browser has no clipboard for a page that is not served over HTTPS";
  const timeout = new Promise((done) => setTimeout(done, CLIPBOARD_TIMEOUT_MS, "the browser did not answer"));
  try {
    return await Promise.race([navigator.clipboard.writeText(text).then(() => ""), timeout]);
  } catch {
    return "the browser denies this page the clipboard";
  }
}

// copyWithExecCommand copies a text with the older API, which works over plain HTTP too, and reports whether it did.
function copyWithExecCommand(text) {
  let isWritten = false;
  document.oncopy = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
    isWritten = true;
  };
  const isAllowed = document.execCommand("copy");
  document.oncopy = null;
  return isAllowed && isWritten;
}

// copy copies a text, and reports whether it did. The noun names the text in the message. If copying fails, it selects the
// element that shows the text, if there is one, so that the reader can copy it.
async function copy(text, noun, shown) {
  const failure = await writeClipboard(text);
  if (!failure || copyWithExecCommand(text)) {
    showToast(`Copied the ${noun}.`);
    return true;
  }

  if (shown) {
    shown.parentElement.classList.add("uncopied");
    getSelection().selectAllChildren(shown);
  }
  const advice = shown ? "The command is selected; copy it yourself." : "Copy it from the address bar.";
  showToast(`Not copied: ${failure}. ${advice}`, true);
  return false;
}

// drawCommand returns a command with its button.
function drawCommand(command) {
  const shown = el("pre", "", command);
  let timer;
  const control = button("copy", async () => {
    const isCopied = await copy(command, "command", shown);
    control.textContent = isCopied ? "Copied" : "Not copied";
    clearTimeout(timer);
    timer = setTimeout(() => control.replaceChildren("Copy"), 3000);
  }, "Copy");
  return el("div", "command", shown, control);
}
