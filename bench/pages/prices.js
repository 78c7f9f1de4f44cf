const SIZE = 50;

const price = new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD' });
const day = new Intl.DateTimeFormat('en-US', { dateStyle: 'medium', timeZone: 'UTC' });
const rows = Array.from({ length: SIZE }, (_, i) => `${day.format(i * 864e5)}: ${price.format(i * 19.99)}`);
console.log(rows.filter((row) => row.includes('$')).length);
