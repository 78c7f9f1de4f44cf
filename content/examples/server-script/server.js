let isPaid = false;

export default {
  async fetch() {
    if (!isPaid) {
      await new Promise((resolve) => setTimeout(resolve, 10)); // The bank.
      isPaid = true;
      console.log('charged');
    }
    return new Response('thanks');
  },
};
