// Stands in for entities/decode, and loads it at the first ampersand.

/** @returns {typeof import('entities/decode')} */
const entities = () => require('gyre:entities');

export const DecodingMode = {
  get Attribute() {
    return entities().DecodingMode.Attribute;
  },
  get Legacy() {
    return entities().DecodingMode.Legacy;
  },
};

export class HtmlEntityDecoder {
  /** @param {ConstructorParameters<typeof import('entities/decode').HtmlEntityDecoder>} settings */
  constructor(...settings) {
    this.settings = settings;
    /** @type {import('entities/decode').HtmlEntityDecoder} */
    this.decoder = undefined;
  }

  /** @param {number} mode */
  startEntity(mode) {
    this.decoder ??= new (entities().HtmlEntityDecoder)(...this.settings);
    this.decoder.startEntity(mode);
  }

  /**
   * @param {string} text
   * @param {number} offset
   */
  write(text, offset) {
    return this.decoder?.write(text, offset);
  }

  end() {
    return this.decoder?.end();
  }
}
