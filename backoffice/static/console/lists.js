// Only long text may be broken anywhere. On a phone rows are cards, whose cells need their names.
for (const table of document.querySelectorAll("#result_list, table.stacking, .tabular table")) {
  const names = [...table.tHead.rows[0].cells].map((cell) => (cell.querySelector(".text") ?? cell).textContent.trim());
  for (const row of table.tBodies[0].rows) {
    [...row.cells].forEach((cell, column) => {
      const text = cell.textContent.trim();
      if (text.length <= 14) cell.classList.add("short");
      if (names[column]) cell.dataset.label = names[column];
      if (names[column]) cell.querySelector(".tabular :is(input, select)")?.setAttribute("aria-label", names[column]);
      if (["", "-"].includes(text) && !cell.querySelector("img, input")) cell.classList.add("blank");
    });
  }
}
