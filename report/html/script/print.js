// Printing, for which every list is drawn to its end and everything is opened.
//
// A print has two signs: the events around it, and the medium. A tool that makes PDFs may give either alone, and Chromium
// changes the medium back and forth between the events. So the page is laid out for print while either sign holds.

const printMedium = matchMedia("print");
let isPrinting = false;
// placeOnScreen holds the reader's place while the page is laid out for print.
let placeOnScreen = null;

function layOutForMedium() {
  if (isPrinting || printMedium.matches) {
    placeOnScreen ??= currentPlace();
    for (const pager of pagers) pager.showMore(Infinity);
    for (const details of everyDetails()) details.open = true;
  } else if (placeOnScreen) {
    returnTo(placeOnScreen);
    placeOnScreen = null;
  }
}

function setUpPrint() {
  window.onbeforeprint = window.onafterprint = (event) => {
    isPrinting = event.type === "beforeprint";
    layOutForMedium();
  };
  printMedium.onchange = layOutForMedium;
}
