// Calls to the API, which is in the folder above the page's.

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if there was no reply.
   * @param {number} retrySeconds
   */
  constructor(message, status = 0, retrySeconds = 0) {
    super(message);
    this.status = status;
    this.retrySeconds = retrySeconds;
  }
}

/** @param {Response} response */
async function refusalOf(response) {
  // A proxy on the way may refuse in HTML.
  const body = await response.json().catch(() => null);
  const cause = body?.message ?? body?.error ?? "the request was refused";
  const seconds = Number(response.headers.get("Retry-After")) || 0;
  const advice = seconds ? `; wait ${seconds} s` : "";
  return new ApiError(`${cause} (HTTP ${response.status}${advice})`, response.status, seconds);
}

/**
 * @typedef {object} Options
 * @property {unknown} [body] Makes the call a POST.
 * @property {Record<string, string>} [headers]
 * @property {AbortSignal} [signal]
 * @property {boolean} [keepalive]
 */

/**
 * @param {string} key Empty for none.
 * @param {string} path
 * @param {Options} options
 * @returns {Promise<Response>} Rejects with an ApiError unless the status is a success.
 */
export async function call(key, path, { body, headers, ...options } = {}) {
  // Authorization is left to a site that has a password of its own.
  const sent = { ...(key && { "X-API-Key": key }), ...headers };
  const post = { method: "POST", body: JSON.stringify(body), headers: { ...sent, "Content-Type": "application/json" } };
  const request = { cache: /** @type {const} */ ("no-store"), headers: sent, ...(body ? post : {}), ...options };
  const response = await fetch(`../${path}`, request).catch(() => {
    throw new ApiError("The server cannot be reached.");
  });
  if (!response.ok) throw await refusalOf(response);
  return response;
}

/** @type {(key: string, path: string, options?: Options) => Promise<any>} */
export async function callJson(key, path, options) {
  const response = await call(key, path, options);
  return response.json().catch(() => {
    throw new ApiError("The server's reply was broken off, or is not JSON.");
  });
}

/**
 * The server-sent events of a reply, whose data is JSON. They just end if the connection breaks.
 * @param {Response} response
 * @returns {AsyncGenerator<{name: string, data: any}>}
 */
export async function* eventsOf(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let text; (text = (await reader?.read().catch(() => null))?.value) !== undefined; ) {
    const blocks = (unfinished + text).split("\n\n");
    unfinished = blocks.pop() ?? "";
    for (const block of blocks) {
      // Not the m flag, to which U+2028 in a program's output would end a line.
      const event = /(?:^|\n)event: (\w+)\ndata: ([^\n]*)/.exec(block);
      if (event) yield { name: event[1], data: JSON.parse(event[2]) };
    }
  }
}
