const overview = document.getElementById("overview");
const viewer = document.getElementById("viewer");
let openFile = -1;
let overviewScroll = 0;

async function followAddress() {
  const address = location.hash;
  const wanted = new URLSearchParams(address.slice(1));
  const position = report.files.findIndex((file) => file.path === wanted.get("file"));
  if (position < 0) return showOverview(address.slice(1));
  if (position !== openFile) {
    const parts = await sourceView(position);
    if (address !== location.hash) return;
    viewer.replaceChildren(...parts);
    openFile = position;
  }
  if (!overview.hidden) overviewScroll = scrollY;
  [overview.hidden, viewer.hidden] = [true, false];
  viewer.querySelector(".target")?.classList.remove("target");
  const target = viewer.querySelector(`[data-line="${Number(wanted.get("line"))}"]`);
  target?.classList.add("target");
  target?.scrollIntoView({ block: "center" });
}

function showOverview(section) {
  if (!overview.hidden) return;
  [overview.hidden, viewer.hidden] = [false, true];
  if (section) document.getElementById(section)?.scrollIntoView();
  else scrollTo(0, overviewScroll);
}

showSummary();
showDistribution();
showTrend();
showTreemap();
showHotspots();
showFilesAndRules();
showSkipped();
addTo("footer", `Made by refactorscore ${report.tool}. Grades say how much the code needs refactoring, not whether it is correct.`);
addEventListener("hashchange", followAddress);
followAddress();
