// Places a small graph's nodes: links pull, nodes push each other away, and the middle draws all in.

const STEPS = 400, REACH = 150;

/** Gives each node, which has a `width` and a `height`, its `x` and `y` in pixels from the middle. */
function arrange(nodes, links, width, height) {
  byNeighbourhood(nodes, links).forEach((node, at) => {
    const angle = (2 * Math.PI * at) / nodes.length, radius = at % 2 ? 0.3 : 0.36;
    Object.assign(node, { x: radius * width * Math.cos(angle), y: radius * height * Math.sin(angle) });
  });
  const pairs = nodes.flatMap((a, at) => nodes.slice(at + 1).map((b) => [a, b]));
  for (let step = STEPS; step > 0; step--) {
    for (const node of nodes) Object.assign(node, { dx: -node.x / width, dy: -node.y / height });
    for (const [a, b] of pairs) pull(a, b, (distance) => -repulsion(a, b, distance));
    for (const [a, b] of links) pull(a, b, (distance) => 0.3 * (distance - 30));
    if (step < STEPS / 2) for (const [a, b] of pairs) separate(a, b);
    for (const node of nodes) move(node, (12 * step) / STEPS, width, height);
  }
}

/** Depth first, so that linked nodes start side by side. */
function byNeighbourhood(nodes, links) {
  const seen = new Set();
  const visit = (node) => {
    if (seen.has(node)) return;
    seen.add(node);
    links.filter((link) => link.includes(node)).flat().forEach(visit);
  };
  nodes.forEach(visit);
  return [...seen];
}

/** Names need more room than dots. */
function repulsion(a, b, distance) {
  const strength = a.name !== undefined && b.name !== undefined ? 520 : 200;
  return strength * Math.max(0, 1 / distance - 1 / REACH);
}

function pull(a, b, force) {
  const x = b.x - a.x, y = b.y - a.y, distance = Math.hypot(x, y) || 1;
  const share = force(distance) / distance;
  a.dx += share * x;
  a.dy += share * y;
  b.dx -= share * x;
  b.dy -= share * y;
}

/** Parts two nodes that overlap, by the shorter way. */
function separate(a, b) {
  const x = (a.width + b.width) / 2 - Math.abs(b.x - a.x);
  const y = (a.height + b.height) / 2 - Math.abs(b.y - a.y);
  if (x <= 0 || y <= 0) return;
  const way = x < y ? "x" : "y", shift = (b[way] < a[way] ? -0.5 : 0.5) * Math.min(x, y);
  a[way] -= shift;
  b[way] += shift;
}

function move(node, furthest, width, height) {
  const right = (width - node.width) / 2 - 12, top = (height - node.height) / 2 - 12;
  const share = Math.min(1, furthest / (Math.hypot(node.dx, node.dy) || 1));
  node.x = Math.max(-right, Math.min(right, node.x + share * node.dx));
  node.y = Math.max(-top, Math.min(top, node.y + share * node.dy));
}
