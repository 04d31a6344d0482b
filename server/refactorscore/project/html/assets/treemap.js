// In pixels. Files too small for a letter are gathered into one tile, which opens like a folder.
const TILE = { smallestArea: 700, heading: 22, margin: 3, frameWidth: 120, frameHeight: 80, labelWidth: 54, labelHeight: 38 };

// Grades come with the page. A gathering that is no folder has none, so it shows that of its middle line.
function typicalGrade(parts) {
  const graded = parts.filter((part) => part.grade).toSorted((a, b) => a.score - b.score);
  let half = sum(graded, (part) => part.lines) / 2;
  const middle = graded.find((part) => (half -= part.lines) <= 0);
  return { grade: middle?.grade, score: middle?.score, isTypical: true };
}

function group(name, children, graded = typicalGrade(children)) {
  children.sort((a, b) => b.lines - a.lines);
  const [lines, files] = [sum(children, (child) => child.lines), sum(children, (child) => child.files)];
  return { name, children, lines, files, ...graded };
}

// Each entry is a file and what is left of its path. A folder that holds only a folder shares its tile.
function folderTree(name, entries, path = "") {
  const folders = Map.groupBy(entries.filter(({ parts }) => parts.length > 1), ({ parts }) => parts[0]);
  const children = [
    ...entries.filter(({ parts }) => parts.length === 1).map(({ file, parts }) => ({ ...file, name: parts[0], files: 1 })),
    ...[...folders].map(([folder, inside]) =>
      folderTree(`${folder}/`, inside.map(({ file, parts }) => ({ file, parts: parts.slice(1) })), `${path}${folder}/`),
    ),
  ];
  const [only] = children;
  if (children.length === 1 && only.children) return { ...only, name: name + only.name };
  return group(name, children, path ? report.folders[path.slice(0, -1)] : { grade: report.own.grade, score: report.own.score });
}

function largeEnough(folder, box) {
  const area = box.width * box.height;
  const large = folder.children.filter((child) => (area * child.lines) / folder.lines >= TILE.smallestArea);
  const rest = folder.children.slice(large.length);
  if (rest.length < 2) return folder.children;
  if (large.length) return [...large, group(`${number(rest.length)} smaller`, rest)];
  // Nothing is large enough, so equal parts stand in.
  const size = Math.ceil(rest.length / Math.max(2, Math.floor(area / TILE.smallestArea / 16)));
  const sorted = rest.toSorted((a, b) => b.score - a.score);
  return Array.from({ length: Math.ceil(rest.length / size) }, (_, part) => {
    const members = sorted.slice(part * size, (part + 1) * size);
    return members.length > 1 ? group(`${members[0].name} and ${number(members.length - 1)} more`, members) : members[0];
  });
}

// The squarified layout of Bruls, Huizing and van Wijk: fill the shorter side while that makes tiles squarer.
function squarify(nodes, box) {
  const placed = [];
  const perLine = (box.width * box.height) / sum(nodes, (node) => node.lines);
  let { left, top, width, height } = box;
  for (let first = 0; first < nodes.length; ) {
    const side = Math.min(width, height);
    const thickness = (row) => (sum(row, (node) => node.lines) * perLine) / side;
    const worstRatio = (row) => {
      const square = thickness(row) ** 2;
      return Math.max(...row.map(({ lines }) => Math.max(square / (lines * perLine), (lines * perLine) / square)));
    };
    const row = [nodes[first++]];
    while (first < nodes.length && worstRatio([...row, nodes[first]]) <= worstRatio(row)) row.push(nodes[first++]);
    const [depth, upright] = [thickness(row), width >= height];
    let offset = 0;
    for (const node of row) {
      const length = (node.lines * perLine) / depth;
      const place = upright
        ? { left, top: top + offset, width: depth, height: length }
        : { left: left + offset, top, width: length, height: depth };
      placed.push([node, place]);
      offset += length;
    }
    if (upright) [left, width] = [left + depth, width - depth];
    else [top, height] = [top + depth, height - depth];
  }
  return placed;
}

function tiles(trail, box, zoom) {
  return squarify(largeEnough(trail.at(-1), box), box).map(([node, place]) => {
    const { heading, margin } = TILE;
    const isFrame = node.name.endsWith("/") && place.width >= TILE.frameWidth && place.height >= TILE.frameHeight;
    const isSmall = place.width < TILE.labelWidth || place.height < TILE.labelHeight;
    const title = `${node.path ?? node.name}: ${gradeLabel(node)}, ${counted(node.lines, "line")}`;
    const tile = element(
      node.children ? "button" : "a",
      {
        class: `tile ${gradeClass(node)} ${isFrame ? "frame" : isSmall ? "small" : ""}`,
        style: Object.fromEntries(Object.entries(place).map(([side, pixels]) => [side, `${pixels}px`])),
        title,
        "aria-label": title,
        ...(node.children ? { onclick: () => zoom([...trail, node]) } : { href: linkTo(node.path) }),
      },
      isFrame
        ? element("span", { class: "clip" }, `${gradeLabel(node)}  ${node.name}`)
        : isSmall
          ? node.grade
          : [element("b", {}, gradeLabel(node)), element("span", { class: "clip" }, node.name)],
    );
    const inside = {
      left: place.left + margin,
      top: place.top + heading,
      width: place.width - 2 * margin,
      height: place.height - heading - margin,
    };
    return isFrame ? [tile, tiles([...trail, node], inside, zoom)] : tile;
  });
}

function showTreemap() {
  const entries = report.files.filter((file) => file.lines).map((file) => ({ file, parts: file.path.split("/") }));
  if (!entries.length) return addTo("#map", note("There are no files to show."));
  const crumbs = element("div", { class: "crumbs" });
  const area = element("div", { class: "tiles" });
  let shown = [folderTree(`${report.project}/`, entries)];
  let drawnWidth = 0;

  function zoom(trail) {
    [shown, drawnWidth] = [trail, area.clientWidth];
    const here = trail.at(-1);
    const crumb = (node, depth) =>
      element("button", { disabled: node === here ? "" : null, onclick: () => zoom(trail.slice(0, depth + 1)) }, node.name);
    const size = element("span", { class: "soft" }, `${counted(here.files, "file")}, ${counted(here.lines, "line")}`);
    crumbs.replaceChildren(...trail.map(crumb), badge(here), size);
    const box = { left: 0, top: 0, width: drawnWidth, height: area.clientHeight };
    area.replaceChildren(...tiles(trail, box, zoom).flat(Infinity));
  }

  addTo("#map", crumbs, area);
  // While a file is open the map has no width, and it keeps its tiles.
  new ResizeObserver(() => area.clientWidth && area.clientWidth !== drawnWidth && zoom(shown)).observe(area);
}
