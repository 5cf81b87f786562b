// The items of all sections. A product is its number here, which is also its place in the alphabet.

class Products {
  constructor(list) {
    this.codes = list.map(([code]) => code);
    this.names = list.map(([, name]) => name);
    this.numbers = new Map(this.codes.map((code, number) => [code, number]));
    this.texts = list.map(([code, name]) => folded(code === name ? code : `${name} ${code}`));
  }

  /** For each product, whether its name or code contains the word. */
  containing(word) {
    return this.texts.map((text) => text.includes(word));
  }

  /** The products that contain every word, an exact name or code first. */
  matching(words) {
    const found = [...this.texts.keys()].filter((product) => words.every((word) => this.texts[product].includes(word)));
    const phrase = words.join(" "), exact = [], others = [];
    for (const product of found) {
      const text = this.texts[product];
      const isExact = text === phrase || text.startsWith(`${phrase} `) || text.endsWith(` ${phrase}`);
      (isExact ? exact : others).push(product);
    }
    return exact.concat(others);
  }

  /** The product's name and code, as a link to its page. */
  chip(product) {
    const code = this.codes[product], name = this.names[product];
    return link(address.fresh({ item: code }), "item", name, ...(name === code ? [] : [element("small", "", code)]));
  }
}
