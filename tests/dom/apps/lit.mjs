import { LitElement, css, html } from 'lit';
import { repeat } from 'lit/directives/repeat.js';

class TagList extends LitElement {
  static properties = { tags: { type: Array }, count: { type: Number, reflect: true } };
  static styles = css`li { color: teal; }`;

  constructor() {
    super();
    this.tags = [];
    this.count = 0;
  }

  async connectedCallback() {
    super.connectedCallback();
    console.log('connected', this.shadowRoot.adoptedStyleSheets.length);
    this.tags = (await (await fetch('user.json')).json()).tags;
  }

  render() {
    return html`<slot @slotchange=${(event) => console.log('slot', event.target.assignedElements().length)}></slot>
      <ul>${repeat(this.tags, (tag) => tag, (tag) => html`<li>${tag}</li>`)}</ul>
      ${this.tags.length ? html`<button @click=${() => this.add()}>Add</button>` : ''}`;
  }

  updated(changed) {
    console.log('updated', [...changed.keys()].join(), this.renderRoot.querySelector('ul').textContent, this.getAttribute('count'));
  }

  async add() {
    this.tags = ['z', ...this.tags.toReversed()];
    this.count++;
    queueMicrotask(() => console.log('microtask'));
    await this.updateComplete;
    this.dispatchEvent(new CustomEvent('added', { bubbles: true, composed: true }));
  }
}

document.getElementById('app').innerHTML = '<tag-list><b>Tags</b></tag-list>';
customElements.define('tag-list', TagList);
addEventListener('click', (event) => console.log('click on', event.target.localName, event.composedPath()[0].localName));
addEventListener('added', () => setTimeout(() => console.log('done')));
