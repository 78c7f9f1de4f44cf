// Unicode's tables for host names, which only a host outside ASCII needs.
export { toASCII } from 'tr46';
