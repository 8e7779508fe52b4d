import assert from "node:assert/strict";

/** Every system is given the same things: its query's filter and components, and what editing needs. */
class Step {
  constructor(entities, withA, filter, first, second = undefined) {
    this.entities = entities;
    this.withA = withA;
    this.filter = filter;
    this.first = first;
    this.second = second;
    this.type = first.constructor;
  }
}

export const indexed = {
  add: class extends Step {
    update() {
      const { value } = this.first.unsafe;
      const { entities } = this.filter;
      for (let at = 0; at < entities.length; at++) value[entities[at]] += 1;
    }
  },
  swap: class extends Step {
    update() {
      const first = this.first.unsafe.value;
      const second = this.second.unsafe.value;
      const { entities } = this.filter;
      for (let at = 0; at < entities.length; at++) {
        const entity = entities[at];
        const value = first[entity];
        first[entity] = second[entity];
        second[entity] = value;
      }
    }
  },
};

export const forOf = {
  add: class extends Step {
    update() {
      const { value } = this.first.unsafe;
      for (const entity of this.filter) value[entity] += 1;
    }
  },
  swap: class extends Step {
    update() {
      const first = this.first.unsafe.value;
      const second = this.second.unsafe.value;
      for (const entity of this.filter) {
        const value = first[entity];
        first[entity] = second[entity];
        second[entity] = value;
      }
    }
  },
  spawn: class extends Step {
    update() {
      const { entities, type } = this;
      for (const _ of this.withA) entities.addComponent(entities.createEntity(), type);
      assert.equal(this.filter.entities.length, this.withA.length);
    }
  },
  kill: class extends Step {
    update() {
      const { entities } = this;
      for (const entity of this.filter) entities.removeEntity(entity);
      assert.equal(this.filter.entities.length, 0);
    }
  },
  give: class extends Step {
    update() {
      const { entities, type } = this;
      for (const entity of this.withA) entities.addComponent(entity, type);
      assert.equal(this.filter.entities.length, this.withA.length);
    }
  },
  take: class extends Step {
    update() {
      const { entities, type } = this;
      for (const entity of this.filter) entities.removeComponent(entity, type);
      assert.equal(this.filter.entities.length, 0);
    }
  },
};
