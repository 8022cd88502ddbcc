const { ForebayError } = require("./error.js");
const { FlowProducer } = require("./flow-producer.js");
const { Queue } = require("./queue.js");

// Node finds the names for `import` in this literal, so both kinds of module share one copy of each class.
module.exports = { Queue, FlowProducer, ForebayError };
