// node node_host.mjs MODULE ROUNDS prints what the module's `run` returns. A thread is a worker.
import { readFileSync } from "node:fs";
import { Worker, isMainThread, workerData } from "node:worker_threads";

function instantiate(module, memory) {
  const spawn = (argument) => {
    new Worker(new URL(import.meta.url), { workerData: { module, memory, argument } });
    return 1;
  };
  return new WebAssembly.Instance(module, {
    env: { memory },
    wasi: { "thread-spawn": spawn },
    wasi_snapshot_preview1: { proc_exit: process.exit },
  }).exports;
}

if (isMainThread) {
  const module = new WebAssembly.Module(readFileSync(process.argv[2]));
  const memory = new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true });
  console.log(String(instantiate(module, memory).run(Number(process.argv[3]))));
} else {
  instantiate(workerData.module, workerData.memory).wasi_thread_start(1, workerData.argument);
}
