// The tests of the headers compile their own text in place of this.
