/* global FIXED */
import { LitElement, html } from 'lit';

customElements.define('search-box', class extends LitElement {
  static properties = { results: {} };

  async search({ target: { value } }) {
    this.query = value;
    const results = await (await fetch(`${value}.txt`)).text();
    if (!FIXED || value === this.query) this.results = results;
  }

  render() {
    return html`<input @input=${this.search}><p>${this.results}</p>`;
  }
});
document.getElementById('app').innerHTML = '<search-box></search-box>';
