// Keeps the checkout's total and an order's progress fresh. Every page works without it.
"use strict";

const REPRICING = ["country", "region", "shipping_method", "coupon", "billing", "billing_country"];

// The server renders the whole page; only its [data-live] parts whose words changed are taken.
function refresh(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const focused = document.activeElement.id;
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh && fresh.textContent !== part.textContent) part.replaceChildren(...fresh.childNodes);
  }
  if (document.activeElement === document.body) document.getElementById(focused)?.focus();
}

async function load(url, options) {
  try {
    const response = await fetch(url, options);
    const isPage = response.ok || response.status === 429; // which says what the limit is
    if (response.redirected) return { elsewhere: response.url };
    return isPage ? { html: await response.text() } : {};
  } catch {
    return {}; // offline for now, and the page stays as it is
  }
}

function followOrder() {
  const progress = document.querySelector("[data-poll]");
  if (!progress) return;
  setTimeout(async () => {
    const { html } = document.hidden ? {} : await load(progress.dataset.poll);
    if (html) refresh(html);
    followOrder();
  }, progress.dataset.seconds * 1000);
}

// What has been typed and not yet sent is kept in the tab, for a buyer who leaves and comes back.
const draft = {
  keep(form) {
    const typed = [...form.elements].filter(({ name, type }) => name && /text|select|check/.test(type));
    const value = (field) => (field.type === "checkbox" && !field.checked ? "" : field.value);
    const fields = Object.fromEntries(typed.map((field) => [field.name, value(field)]));
    sessionStorage.checkout = JSON.stringify(fields);
  },
  restore(form) {
    const fields = JSON.parse(sessionStorage.checkout ?? "{}");
    for (const field of [...form.elements].filter(({ name }) => name in fields)) {
      if (field.type === "checkbox") field.checked = Boolean(fields[field.name]);
      else field.value = fields[field.name];
    }
    return fields;
  },
  forget: () => sessionStorage.removeItem("checkout"),
};

function followCheckout(form) {
  const offline = form.querySelector("[data-offline]");
  let latest = 0;
  async function reprice(restored = {}) {
    const turn = ++latest;
    const fields = { ...restored, ...Object.fromEntries(new FormData(form)), preview: "" };
    const body = new URLSearchParams(fields);
    const { html, elsewhere } = await load(form.action, { method: "POST", body });
    if (turn !== latest) return;
    if (elsewhere) return location.assign(elsewhere); // the cart needs a look first
    offline.textContent = html ? "" : offline.dataset.offline;
    if (html) refresh(html);
  }
  // The country may have been chosen before this ran, or put back by the browser.
  window.addEventListener("pageshow", () => {
    const restored = draft.restore(form);
    const moved = !form.elements.country.selectedOptions[0]?.defaultSelected;
    if (moved || "country" in restored) reprice(restored);
  });
  form.addEventListener("input", () => draft.keep(form));
  form.addEventListener("change", ({ target }) => {
    if (REPRICING.includes(target.name)) reprice();
  });
  form.addEventListener("submit", (event) => {
    latest++; // the total that is being sent must stay the one that was seen
    if (event.submitter?.name === "update" && !event.submitter.value) {
      event.preventDefault();
      reprice();
    } else {
      draft.forget(); // the shop has it now
    }
  });
  form.elements.coupon.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    reprice();
  });
}

history.replaceState(null, ""); // so that Back to a page that answered a form does not resend it
followOrder();
document.querySelectorAll("form#checkout").forEach(followCheckout);
