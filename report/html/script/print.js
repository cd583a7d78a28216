// Printing, for which every list is drawn to its end and everything is opened.

// beforePrint holds what the reader had on the screen, while the page is laid out for print.
let beforePrint = null;

const everyDetails = () => [...document.querySelectorAll("details")];

// layOutForPrint draws and opens everything. It can be called twice for one print, and remembers the screen only once.
function layOutForPrint() {
  beforePrint ??= {
    shown: pagers.map((pager) => pager.shown),
    open: everyDetails().map((details) => details.open),
    scrollY,
  };
  for (const pager of pagers) pager.showMore(Infinity);
  for (const details of everyDetails()) details.open = true;
}

// layOutForScreen puts back what the reader had before printing.
function layOutForScreen() {
  if (!beforePrint) return;
  pagers.forEach((pager, i) => {
    if (pager.shown > beforePrint.shown[i]) pager.show(pager.rows, beforePrint.shown[i]);
  });
  everyDetails().forEach((details, i) => {
    details.open = beforePrint.open[i];
  });
  scrollTo(0, beforePrint.scrollY);
  beforePrint = null;
}

function setUpPrint() {
  window.onbeforeprint = layOutForPrint;
  window.onafterprint = layOutForScreen;
  // A tool that makes PDFs may only switch the medium, and send neither event.
  matchMedia("print").onchange = (event) => event.matches ? layOutForPrint() : layOutForScreen();
}
