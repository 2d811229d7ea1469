// Python, in workers, so that the page never freezes.

const CRASHED =
  "<p>The studio could not finish this. It may be too large for this device, " +
  "or the browser may need an update.</p>";

/** @typedef {{job: Job, report: (progress: Progress) => void, end: (reply: Reply) => void}} Task */

/** One worker, started when it is first needed. It does its jobs in the order given. */
class Python {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Task[]} The first is being done. */
  #tasks = [];

  /**
   * @param {Job} job
   * @param {{report?: Task["report"], signal?: AbortSignal}} options
   * @returns {Promise<Reply>}
   */
  ask(job, { report = () => {}, signal } = {}) {
    return new Promise((end) => {
      const task = { job, report, end };
      signal?.addEventListener("abort", () => this.#stop(task, { stopped: true }));
      if (this.#tasks.push(task) === 1) this.#next();
    });
  }

  #next() {
    this.#worker ??= this.#started();
    if (this.#tasks.length) this.#worker.postMessage(this.#tasks[0].job);
  }

  #started() {
    const worker = new Worker(import.meta.resolve("studio/worker.js"), { type: "module" });
    const files = [...document.querySelectorAll("script[data-file]")];
    const carried = files.map((each) => [each.getAttribute("data-file"), each.textContent]);
    worker.postMessage({ carried: Object.fromEntries(carried) });
    worker.onerror = (event) => this.#crashed(event.message);
    worker.onmessage = (/** @type {MessageEvent<FromWorker>} */ { data }) => {
      if ("crash" in data) {
        this.#crashed(data.crash);
      } else if ("progress" in data) {
        this.#tasks[0].report(data.progress);
      } else {
        this.#tasks.shift()?.end(data.reply);
        this.#next();
      }
    };
    return worker;
  }

  /** @param {string} reason */
  #crashed(reason) {
    console.error(reason);
    this.#discard();
    this.#tasks.shift()?.end({ problem: CRASHED });
    if (this.#tasks.length) this.#next();
  }

  /**
   * A page from a disk shares no memory with its workers, so a busy one can only be replaced.
   * @param {Task} task
   * @param {Reply} reply
   */
  #stop(task, reply) {
    const place = this.#tasks.indexOf(task);
    if (place < 0) return;
    this.#tasks.splice(place, 1);
    task.end(reply);
    if (place === 0) {
      this.#discard();
      this.#next();
    }
  }

  #discard() {
    if (!this.#worker) return;
    this.#worker.onmessage = this.#worker.onerror = null;
    this.#worker.terminate();
    this.#worker = undefined;
  }
}

/** Draws the graph, and nothing else, so that a keystroke never waits for longer work. */
export const sketcher = new Python();
export const builder = new Python();
