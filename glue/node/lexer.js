export { parse } from '../../node_modules/cjs-module-lexer/lexer.js';
