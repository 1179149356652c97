// Starts a trace from the grid's current cell.
import { currentCell } from './edit-cursor.js';
import { navigate, toast } from './shell.js';

function traceCell() {
  const cell = currentCell();
  if (!cell) return toast('Choose a cell first.');
  const { dataset, classList } = cell.parentElement;
  const version = dataset.version ?? dataset.seen?.split('.')[0];
  if (classList.contains('inserted') || cell.classList.contains('edited')) return toast('Save your changes first.');
  // A summary's figure comes from the records of its group.
  if (!version) return cell.parentElement.querySelector('th a')?.click();
  const { trace } = cell.closest('table').tHead.rows[0].cells[cell.cellIndex].dataset;
  const address = `/tables/${cell.closest('#grid').dataset.table}/trace/${version}`;
  if (trace) return navigate(`${address}?attribute=${trace}`);
  if (cell.cellIndex === 0) return navigate(address);
  toast('This column belongs to a related table. Trace it there.');
}

document.addEventListener('click', (event) => event.target.closest('#grid-trace') && traceCell());

// Before the grid takes the key for typing.
document.addEventListener(
  'keydown',
  (event) => {
    if (!event.altKey || event.code !== 'KeyT' || event.ctrlKey || !event.target.matches('.data-grid > tbody > tr > *'))
      return;
    event.preventDefault();
    traceCell();
  },
  { capture: true },
);
