// HTML's parsing algorithm, behind src/dom/html/html_parser.c. The nodes are C's; `tree` builds with them.
import { Parser } from 'parse5';

/** @typedef {object} Node */
/** @typedef {Record<string, (...values: any[]) => any>} Tree */

/**
 * @param {Tree} tree
 * @param {Node} document
 * @param {number} scripts What becomes of script elements.
 * @returns {any} As much of a TreeAdapter as the parser calls.
 */
const adapterFor = (tree, document, scripts) => ({
  ...tree,
  /** @type {Parser<any> | null} Set once it has been made. */
  parser: null,
  /** @param {string} name @param {string} ns @param {{ name: string, value: string }[]} attributes */
  createElement(name, ns, attributes) {
    let is;
    for (let i = 0; i < attributes.length; i++) if (attributes[i].name === 'is') is = attributes[i].value;
    return tree.createElement(
      document,
      name,
      ns,
      attributes,
      scripts,
      is,
      !this.parser || this.parser.openElements.tmplCount > 0,
    );
  },
  createCommentNode: (/** @type {string} */ data) => tree.createCommentNode(document, data),
  createDocumentFragment: () => tree.createDocumentFragment(document),
  insertText: tree.insertTextBefore,
  appendChild: tree.insertBefore,
  getDocumentMode: () => tree.getDocumentMode(document),
  setTemplateContent() {}, // A template has its own from the start.
  getNodeSourceCodeLocation() {},
});

/**
 * @param {Tree} tree
 * @param {Node} document
 * @param {number} scripts
 * @param {boolean} scriptingEnabled
 * @param {Node} context
 * @param {string} html
 */
export function parseFragment(tree, document, scripts, scriptingEnabled, context, html) {
  const treeAdapter = adapterFor(tree, document, scripts);
  const parser = Parser.getFragmentParser(context, { treeAdapter, scriptingEnabled });
  treeAdapter.parser = parser;
  parser.tokenizer.write(html, true);
  return parser.getFragment();
}

// Stops after each script element.
class DocumentParser extends Parser {
  /** @type {Node | null} */
  script = null;
  // Text that has not been parsed. Each script that is running has an insertion point: the end of its own.
  inputs = [{ text: '', at: 0 }];
  closed = false;
  busy = false;
  scriptEnd = /<\/script[^>]*>/gi;

  /** @param {Node} element */
  stopIfScript(element) {
    if (element === this.openElements.current || this.treeAdapter.getTagName(element) !== 'script') return;
    this.script = element;
    this.tokenizer.pause();
  }

  /** @param {import('parse5').Token.TagToken} token */
  onEndTag(token) {
    const { current } = this.openElements;
    super.onEndTag(token);
    if (token.tagName === 'script' && current) this.stopIfScript(current);
  }

  /** @param {import('parse5').Token.TagToken} token */
  onStartTag(token) {
    super.onStartTag(token);
    if (token.tagName === 'script' && token.ackSelfClosing) {
      this.stopIfScript(
        /** @type {Tree} */ (/** @type {object} */ (this.treeAdapter)).getLastChild(
          this.openElements.currentTmplContentOrNode,
        ),
      );
    }
  }

  /** @param {{ text: string, at: number }} input */
  feed(input) {
    const { preprocessor } = this.tokenizer;
    this.scriptEnd.lastIndex = input.at;
    const end = this.scriptEnd.test(input.text) ? this.scriptEnd.lastIndex : input.text.length;
    this.tokenizer['paused'] = false;
    this.tokenizer.write(input.text.slice(input.at, end), false);
    input.at = end;
    if (!this.script) return;
    // Take back what follows the script, which may write ahead of it.
    input.at -= preprocessor.html.length - preprocessor.pos - 1;
    preprocessor.html = preprocessor.html.slice(0, preprocessor.pos + 1);
  }

  // Returns a script element, or else whether the document has ended.
  run() {
    const input = this.inputs[this.inputs.length - 1];
    this.script = null;
    this.busy = true;
    try {
      while (!this.script && input.at < input.text.length) this.feed(input);
      if (this.script) return this.script;
      const ends = this.closed && this.inputs.length === 1;
      this.tokenizer['paused'] = false;
      if (ends) this.tokenizer.write('', true);
      else this.tokenizer.flushCharacters();
      return ends;
    } finally {
      this.busy = false;
    }
  }

  /** @param {string} text */
  insert(text) {
    const input = this.inputs[this.inputs.length - 1];
    input.text = input.text.slice(input.at) + text;
    input.at = 0;
  }

  close() {
    this.closed = true;
  }

  enterScript() {
    this.inputs.push({ text: '', at: 0 });
  }

  leaveScript() {
    const [outer, own] = this.inputs.slice(-2);
    this.inputs.pop();
    if (own.at === own.text.length) return;
    outer.text = own.text.slice(own.at) + outer.text.slice(outer.at);
    outer.at = 0;
  }

  // Whether only white space and end tags are left.
  isNearEnd() {
    const [{ text, at }] = this.inputs;
    return text.length - at < 256 && /^(\s|<\/\w+>)*$/.test(text.slice(at));
  }

  // Whether anything but white space and end tags comes before the next script.
  isBeforeMarkup() {
    const [{ text, at }] = this.inputs;
    const plain = /(?:\s|<\/\w+>)*(?:<script|$)/iy;
    plain.lastIndex = at;
    return !plain.test(text);
  }

  /** @param {Node} element */
  isWithin(element) {
    return this.openElements.contains(element);
  }

  isBusy() {
    return this.busy;
  }

  isInScript() {
    return this.inputs.length > 1;
  }

  hasInsertionPoint() {
    return !this.closed || this.isInScript();
  }
}

/**
 * @param {Tree} tree
 * @param {Node} document
 * @param {number} scripts
 * @param {boolean} scriptingEnabled
 */
export function createParser(tree, document, scripts, scriptingEnabled) {
  const treeAdapter = adapterFor(tree, document, scripts);
  return (treeAdapter.parser = new DocumentParser({ treeAdapter, scriptingEnabled }, document));
}
