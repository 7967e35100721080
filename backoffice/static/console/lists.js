// On a phone a list's rows are cards, in which each cell needs its column's name.
for (const table of document.querySelectorAll("#result_list")) {
  const names = [...table.tHead.rows[0].cells].map((cell) => cell.querySelector(".text").textContent.trim());
  for (const row of table.tBodies[0].rows) {
    [...row.cells].forEach((cell, column) => {
      if (names[column]) cell.dataset.label = names[column];
      if (["", "-"].includes(cell.textContent.trim()) && !cell.querySelector("img, input")) cell.classList.add("blank");
    });
  }
}
