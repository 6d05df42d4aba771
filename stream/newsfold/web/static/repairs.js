// The buttons in an article's view that release and withdraw it.

import { post } from "./api.js";
import { button, el, problem } from "./dom.js";

const REPAIRS = {
  release: { path: "v1/releases", label: "Release", question: "Deliver this article to readers?" },
  withdraw: {
    path: "v1/withdrawals",
    label: "Withdraw this page",
    question: "Withdraw every version of this page? Readers are told to remove it, and this cannot be undone.",
  },
};

let token = ""; // until the page is closed, and only here

/** Ask first. Gives the form, whose `submit` does it. */
function confirmation({ label, question }, needsToken, pressed) {
  const attributes = { type: "password", placeholder: "Write token", "aria-label": "Write token", required: "", autocomplete: "off" };
  const cancel = button("Cancel", () => {
    form.remove();
    pressed.focus();
  });
  const form = el("form", { class: "confirm" }, el("p", {}, question), needsToken && el("input", attributes), el("button", { class: "danger" }, label), cancel);
  pressed.parentElement.after(form);
  (form.querySelector("input") ?? cancel).focus();
  return form;
}

export function offerRepairs(container, onDone) {
  container.addEventListener("click", ({ target: pressed }) => {
    const repair = pressed.matches(".actions button") && REPAIRS[pressed.name];
    if (!repair) return;
    const view = pressed.closest(".view");
    const needsToken = view.dataset.writing === "needs_token" && !token;
    const clear = () => view.querySelectorAll(".confirm, .problem").forEach((node) => node.remove());

    async function send(given) {
      clear();
      const buttons = view.querySelectorAll(".actions button");
      for (const each of buttons) each.disabled = true;
      try {
        await post(repair.path, { id: pressed.value }, given);
        token = given;
        await onDone();
      } catch (error) {
        token = "";
        pressed.parentElement.after(problem(error.message));
        for (const each of buttons) each.disabled = false;
        pressed.focus();
      }
    }

    if (pressed.name === "release" && !needsToken) return send(token);
    clear();
    confirmation(repair, needsToken, pressed).addEventListener("submit", (event) => {
      event.preventDefault();
      send(event.target.querySelector("input")?.value.trim() ?? token);
    });
  });
}
