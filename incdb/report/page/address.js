// Everything that the reader chooses is in the address, as in `#item=22423` or `#rules.search=tea`.
// The page is drawn from it alone, so Back, a reload and a link all show what they should.

const address = {
  choices: new URLSearchParams(),

  read() {
    this.choices = new URLSearchParams(location.hash.slice(1));
  },

  get(key) {
    return this.choices.get(key);
  },

  /** The present address with `changes`, in which null removes a key. */
  with(changes, choices = this.choices) {
    const changed = new URLSearchParams(choices);
    for (const [key, value] of Object.entries(changes)) {
      if (value === null) changed.delete(key);
      else changed.set(key, value);
    }
    return `#${changed}`;
  },

  /** An address with only these `choices`, and the present segment. */
  fresh(choices) {
    return this.with({ segment: this.get("segment"), ...choices }, "");
  },

  /** Changes the page without a new step in the history. */
  choose(changes) {
    const hash = this.with(changes);
    this.choices = new URLSearchParams(hash.slice(1));
    draw();
    history.replaceState(null, "", hash);
  },

  /** Records the section that the reader has scrolled to. Nothing is drawn again. */
  scrolledTo(section) {
    const isMovePending = String(new URLSearchParams(location.hash.slice(1))) !== String(this.choices);
    if (isMovePending) return; // a link was just followed, and its address must not be overwritten
    const hash = this.with({ at: section });
    this.choices = new URLSearchParams(hash.slice(1));
    history.replaceState(history.state, "", hash);
  },
};
