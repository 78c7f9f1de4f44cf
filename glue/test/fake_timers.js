module.exports = require('@sinonjs/fake-timers');
