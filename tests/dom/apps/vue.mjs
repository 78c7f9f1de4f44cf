import { createApp, nextTick, onMounted, onUpdated, ref, watch } from 'vue/dist/vue.esm-browser.js';

createApp({
  template: `<main>
    <button :class="{ on: id }" :style="{ width: 80 + id + 'px' }" @click="id++">load &amp; show</button>
    <input v-model="id"><p v-show="!id">waiting</p>
    <ul v-if="user"><li v-for="tag in user.tags" :key="tag">{{ tag }}</li></ul>
  </main>`,
  setup() {
    const id = ref(0);
    const user = ref(null);
    const show = (when) => console.log(when, document.querySelector('main').innerHTML);
    watch(id, async () => {
      console.log('effect', id.value);
      user.value = await (await fetch('user.json')).json();
      await nextTick();
      console.log('done');
    });
    onMounted(() => show('mounted'));
    onUpdated(() => show('updated'));
    return { id, user };
  },
}).mount('#app');
