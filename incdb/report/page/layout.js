// Places a small graph's nodes: links pull, nodes push each other away, and the middle draws all in.

const STEPS = 400, REACH = 150;

/** Gives each node an `x` and a `y`, in pixels from the middle. The same graph gets the same places. */
function arrange(nodes, links, width, height) {
  byNeighbourhood(nodes, links).forEach((node, at) => {
    const angle = (2 * Math.PI * at) / nodes.length, radius = at % 2 ? 0.3 : 0.36;
    Object.assign(node, { x: radius * width * Math.cos(angle), y: radius * height * Math.sin(angle) });
  });
  for (let step = STEPS; step > 0; step--) {
    for (const node of nodes) Object.assign(node, { dx: -node.x / width, dy: -node.y / height });
    nodes.forEach((a, at) => nodes.slice(at + 1).forEach((b) => pull(a, b, (d) => -repulsion(a, b, d))));
    for (const [a, b] of links) pull(a, b, (distance) => 0.3 * (distance - 30));
    for (const node of nodes) move(node, (12 * step) / STEPS, width / 2 - 50, height / 2 - 24);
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

function move(node, furthest, right, top) {
  const share = Math.min(1, furthest / (Math.hypot(node.dx, node.dy) || 1));
  node.x = Math.max(-right, Math.min(right, node.x + share * node.dx));
  node.y = Math.max(-top, Math.min(top, node.y + share * node.dy));
}
