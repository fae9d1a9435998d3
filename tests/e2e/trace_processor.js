// trace_processor.js FOLDER TRACE SQL: prints the one text that SQL selects from TRACE.
// FOLDER holds Perfetto's web UI. Its engine is the trace processor as WebAssembly, in a worker that we imitate.
const fs = require("fs");
const vm = require("vm");
const [folder, trace, sql] = process.argv.slice(2);

const varint = (n) => (n < 128 ? [n] : [(n % 128) | 128, ...varint(Math.floor(n / 128))]);
const number = (field, value) => Buffer.from([...varint(field << 3), ...varint(value)]);
const bytes = (field, value) =>
  Buffer.concat([Buffer.from([...varint((field << 3) | 2), ...varint(value.length)]), value]);

// The reply is searched, not decoded. It repeats the query, which therefore has the marks in halves.
const marked = `select 'answer' || ':' || (${sql}) || ':' || 'end'`;

// The messages of trace_processor.proto.
const [APPEND, FINALIZE, QUERY] = [1, 2, 3];
const requests = [
  [APPEND, bytes(101, fs.readFileSync(trace))],
  [FINALIZE],
  [QUERY, bytes(103, bytes(1, Buffer.from(marked)))],
].map(([method, ...rest], index) => bytes(1, Buffer.concat([number(1, index), number(2, method), ...rest])));

globalThis.self = globalThis;
globalThis.WorkerGlobalScope = class {};
globalThis.location = { href: "file:///engine_bundle.js" };
globalThis.XMLHttpRequest = class {
  open(_, url) {
    this.response = fs.readFileSync(`${folder}/${url.split("/").pop()}`);
  }
  send() {}
};
Object.defineProperty(globalThis, "process", { value: undefined });
vm.runInThisContext(fs.readFileSync(`${folder}/engine_bundle.js`, "utf8"));

const replies = [];
const port = { postMessage: (reply) => replies.push(reply) };
self.onmessage({ data: port });
setTimeout(() => {
  for (const request of requests) port.onmessage({ data: request });
  const reply = Buffer.concat(replies).toString();
  const answer = reply.match(/answer:(.*):end\0/s);
  if (!answer) throw new Error(reply);
  console.log(answer[1]);
});
