// The menu, the focus, and the address's `at`, which names the part of the page that is in view.

function linksTo(hash) {
  return [...document.querySelectorAll("main a[href]")].filter((anchor) => anchor.hash === hash && anchor.checkVisibility());
}

class Menu {
  /** `parts` are the findings and the sections. */
  constructor(parts) {
    this.node = document.querySelector("nav");
    this.entries = parts.map((part) => ({ part, anchor: link("#", "", part.data.title) }));
    this.node.append(...this.entries.map(({ anchor }) => anchor));
  }

  draw() {
    for (const { part, anchor } of this.entries) {
      Object.assign(anchor, { href: address.with({ at: part.id }), hidden: part.node.hidden, ariaCurrent: part.id === address.get("at") ? "location" : null });
      if (anchor.ariaCurrent) this.node.scrollLeft = anchor.offsetLeft - (this.node.clientWidth - anchor.offsetWidth) / 2;
    }
  }

  /** The part that the address names, if it is shown. */
  current() {
    return this.entries.find(({ part }) => part.id === address.get("at") && !part.node.hidden)?.part;
  }

  /** Puts the part in view into the address. The named part stays for as long as its top is in view. */
  followScroll() {
    const top = (part) => part.node.getBoundingClientRect().top, current = this.current();
    if (current && top(current) >= 0 && top(current) < innerHeight - 100) return;
    const passed = this.entries.map(({ part }) => part).findLast((part) => !part.node.hidden && top(part) < innerHeight / 3);
    const at = scrollY > 0 && passed ? passed.id : null;
    if (at === address.get("at")) return;
    address.scrolledTo(at);
    this.draw();
  }

  /** After a move through the history, the focus goes to the link that led away, or to a heading. */
  focusAfterMove() {
    const left = linksTo(history.state?.hash)[history.state?.nth], part = this.current();
    if (left) return left.focus();
    const heading = part?.node.querySelector("h2") ?? document.querySelector("#product:not([hidden]) h2") ?? document.querySelector("h1");
    heading.focus({ preventScroll: true });
    if (part) part.node.scrollIntoView();
    else scrollTo(0, 0);
  }

  /** Remembers a link that is being followed, so that Back can return the focus to it. */
  remember(clicked) {
    const isHere = clicked.hash === location.hash; // no hashchange follows, so the move is made here
    history.replaceState(isHere ? null : { hash: clicked.hash, nth: linksTo(clicked.hash).indexOf(clicked) }, "");
    if (isHere) this.focusAfterMove();
  }
}
