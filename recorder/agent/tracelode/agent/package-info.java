/**
 * The instrumenter. It lives with ASM in a class loader of its own.
 *
 * <p>It runs while the JVM loads a class, so it must not be the first to need that class. It therefore keeps to the
 * plainest collections, uses no lambdas, and never asks for the classes that the code it reads refers to.
 */
package tracelode.agent;
