// HTML's named characters. Unpacking their table takes longer than all the rest of a small page.
export { DecodingMode, HtmlEntityDecoder } from 'entities/decode';
