const pay = () => fetch('/pay', { method: 'POST' });
pay();
setTimeout(pay, 200); // An impatient second click.
