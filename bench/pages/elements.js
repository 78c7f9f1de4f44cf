const SIZE = 200;

customElements.define('todo-item', class extends HTMLElement {
  static observedAttributes = ['done'];
  constructor() {
    super();
    this.attachShadow({ mode: 'open' }).innerHTML = '<input type="checkbox"><slot></slot>';
  }
  attributeChangedCallback() {
    this.shadowRoot.firstChild.checked = this.hasAttribute('done');
  }
});

for (let i = 0; i < SIZE; i++) document.body.appendChild(document.createElement('todo-item')).textContent = `Item ${i}`;
const items = [...document.querySelectorAll('todo-item')];
for (const item of items) item.toggleAttribute('done');
console.log(items.filter((item) => item.shadowRoot.firstChild.checked).length);
