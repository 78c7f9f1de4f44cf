// Builds, reads and takes apart a list of 20,000 rows.
const list = document.body.appendChild(document.createElement('ul'));
for (let i = 0; i < 20000; i++) {
  const row = list.appendChild(document.createElement('li'));
  row.id = `row${i}`;
  row.className = i % 2 ? 'odd' : 'even';
  row.textContent = `row ${i}`;
}
let total = 0;
for (let i = 0; i < list.childNodes.length; i++) total += list.childNodes[i].textContent.length;
for (let i = 0; i < 20000; i++) document.getElementById(`row${i}`).classList.add('seen');
total += list.querySelectorAll('li.odd.seen').length + list.innerHTML.length;
while (list.firstChild) list.firstChild.remove();
console.log(total);
