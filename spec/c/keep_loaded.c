/* Sanitized programs link this, so that no library is unloaded: a report can then name the driver or layer
 * that it is about, and the files in spec/data/excused can excuse it. */
__attribute__((visibility("default"))) int dlclose(void *library) {
  (void)library;
  return 0;
}
