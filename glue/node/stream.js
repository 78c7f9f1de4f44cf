const { Stream } = require('readable-stream');

module.exports = Stream;
