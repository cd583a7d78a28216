// Copying, which always ends in a message.

// A browser that waits for a permission never answers, so it gets this many milliseconds.
const CLIPBOARD_PATIENCE = 1000;
let toastTimer;

// say shows a message at the foot of the window, and has a screen reader read it.
function say(message, isFailure) {
  const toast = byId("toast");
  toast.textContent = message;
  toast.className = isFailure ? "failure" : "";
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), isFailure ? 10000 : 3000);
}

// writeClipboard returns why the text is not on the clipboard, or "" if it is.
async function writeClipboard(text) {
  if (!navigator.clipboard) return "the browser has no clipboard for a page that is not served over HTTPS";
  const silence = new Promise((done) => setTimeout(done, CLIPBOARD_PATIENCE, "the browser did not answer"));
  try {
    return await Promise.race([navigator.clipboard.writeText(text).then(() => ""), silence]);
  } catch {
    return "the browser denies this page the clipboard";
  }
}

// copyTheOldWay reports whether it copied a text through the copy event, which works over plain HTTP too.
function copyTheOldWay(text) {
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

// copy copies a text and says so, or says why not and selects the element that shows it. It reports whether it copied.
async function copy(text, noun, shown) {
  const obstacle = await writeClipboard(text);
  if (!obstacle || copyTheOldWay(text)) {
    say(`Copied the ${noun}.`);
    return true;
  }

  if (shown) getSelection().selectAllChildren(shown);
  say(`Not copied: ${obstacle}. ${shown ? "The command is selected; copy it yourself." : "Copy it from the address bar."}`, true);
  return false;
}

// drawCommand returns a command with its button.
function drawCommand(command) {
  const shown = el("pre", "", command);
  let timer;
  const control = button("copy", async () => {
    control.textContent = await copy(command, "command", shown) ? "Copied" : "Not copied";
    clearTimeout(timer);
    timer = setTimeout(() => control.replaceChildren("Copy"), 3000);
  }, "Copy");
  return el("div", "command", shown, control);
}
