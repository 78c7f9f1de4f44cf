// Takes the place of npm's `process` in the ports.
module.exports = require('gyre:node_process').process;
