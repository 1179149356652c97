// A pivot may have thousands of figures, so Tab stops at one and the arrow keys reach the rest.
const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

/** Passes over cells that have no records. */
function neighbour(link, [down, across]) {
  const rows = [...link.closest('table').querySelectorAll(':is(tbody, tfoot) tr')];
  const cellsOf = (row) => [...(row?.querySelectorAll('td') ?? [])];
  let row = rows.indexOf(link.closest('tr'));
  let column = cellsOf(rows[row]).indexOf(link.parentElement);
  for (;;) {
    [row, column] = [row + down, column + across];
    const cell = cellsOf(rows[row])[column];
    if (!cell || cell.firstElementChild) return cell?.firstElementChild;
  }
}

document.addEventListener('keydown', (event) => {
  if (!STEPS[event.key] || event.altKey || !event.target.matches('.pivot a')) return;
  event.preventDefault();
  const next = neighbour(event.target, STEPS[event.key]);
  if (!next) return;
  for (const stop of next.closest('table').querySelectorAll('[tabindex="0"]')) stop.tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
});
