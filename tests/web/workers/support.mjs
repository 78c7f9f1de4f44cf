// Defines spawn(function, options) in a page and in its workers.
const spawn = (body, options) => new Worker(URL.createObjectURL(new Blob([`const spawn = ${spawn}; (${body})()`], { type: 'text/javascript' })), options);
export const withSpawn = (source) => `const spawn = ${spawn};\n${source}`;
