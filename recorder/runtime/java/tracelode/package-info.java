/**
 * What instrumented code calls while it runs.
 *
 * <p>The package is on the boot class path, and its name starts with {@code java.}, because that is the only prefix
 * that every class loader delegates. Any class outside {@code java.lang} may be instrumented, so code here touches one
 * only while its thread is muted. It uses no lambdas, whose linkage would run such classes.
 *
 * <p>Any call can end in a {@link StackOverflowError}. So a probe writes its record first, publishes it with its last
 * call, and only then changes the state that the record describes.
 */
package java.tracelode;
