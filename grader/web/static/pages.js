// Talking to the server. A page is replaced only once its successor has arrived, so nothing that
// was typed is lost when the server is gone.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

const UNREACHABLE = [502, 503, 504]; // what a proxy answers for a server that is gone
let latest = 0;

export class Gone extends Error {}

function reached(status) {
  const gone = !status || UNREACHABLE.includes(status);
  $("#gone").hidden = !gone;
  if (gone) throw new Gone();
}

/** Send a form or some JSON. Resolves to the reply, which has an `error` if it was refused. */
export function post(url, body, onProgress) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest(); // unlike fetch, it reports an upload's progress
    request.open("POST", url);
    request.upload.onprogress = onProgress;
    request.onloadend = () => resolve(request);
    if (body instanceof FormData) return request.send(body);
    request.timeout = 60_000;
    request.setRequestHeader("Content-Type", "application/json");
    request.send(JSON.stringify(body));
  }).then((request) => {
    reached(request.status);
    const isOurs = request.getResponseHeader("Content-Type")?.includes("json");
    const reply = isOurs ? JSON.parse(request.responseText) : { error: request.responseText };
    if (request.status === 413) reply.error = "That is too large to upload. Use the command instead.";
    if (request.status !== 200) reply.error ||= "The server refused that.";
    return { ...reply, status: request.status };
  });
}

/** Show the page at `url`: as a new step in the history, or in place of this one. */
export async function draw(url = location.href, { push = false, message = "" } = {}) {
  const turn = ++latest;
  document.documentElement.classList.add("loading");
  try {
    const response = await fetch(url).catch(() => ({}));
    const text = await response.text?.().catch(() => null);
    reached(text == null ? 0 : response.status);
    if (turn !== latest) return;
    if (!response.headers.get("Content-Type").includes("html")) return notify(text, true);

    const page = new DOMParser().parseFromString(text, "text/html");
    const { hash } = new URL(url, location);
    history[push ? "pushState" : "replaceState"](null, "", response.url + hash);
    document.title = page.title;
    document.body.replaceChildren(...page.body.childNodes);
    if (push) scrollTo(0, 0);
    if (push && hash) document.getElementById(hash.slice(1))?.scrollIntoView();
    notify(message);
    drawn();
  } finally {
    if (turn === latest) document.documentElement.classList.remove("loading");
  }
}

export function drawn() {
  $$("[autofocus]")
    .find((element) => !element.closest("dialog"))
    ?.focus({ preventScroll: true });
  document.dispatchEvent(new Event("drawn"));
}

export function notify(message, isError = false) {
  $("#notice").textContent = message;
  $("#notice").className = isError ? "lasting" : "";
}

/** What must be done before the page is replaced. It resolves to false to stay. */
export const leaving = { check: async () => true };

export async function go(url) {
  document.documentElement.classList.add("loading");
  if (await leaving.check()) return draw(url, { push: true });
  document.documentElement.classList.remove("loading");
}

/** Send a form, and show any refusal inside it. Resolves to the reply if it was accepted. */
export async function submit(form, button) {
  if (form.ariaBusy) return null;
  const fields = new FormData(form, button);
  const bar = document.createElement("progress");
  $(".refusal", form)?.remove();
  form.ariaBusy = "true";
  form.append(bar);
  try {
    const reply = await post(form.getAttribute("action"), fields, ({ loaded, total }) => {
      if (loaded < total) bar.value = loaded / total;
      else bar.removeAttribute("value");
    });
    if (!reply.error) return reply;
    const refusal = { className: "refusal", role: "alert", textContent: reply.error };
    form.append(Object.assign(document.createElement("p"), refusal));
    return null;
  } finally {
    form.ariaBusy = null;
    bar.remove();
  }
}

addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Gone) event.preventDefault(); // the page already says so
});
