package workloads;

import static workloads.Results.keep;
import static workloads.Results.rejects;
import static workloads.Samples.bytes;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Random;

/** Exercises java.math, with values on both sides of the range of a long, and seeded random numbers. */
final class Numbers {
    private Numbers() {
    }

    static void run() {
        integers(BigInteger.valueOf(1_234_567), new BigInteger("89"));
        integers(new BigInteger("-123456789012345678901234567890"), new BigInteger("fedcba9876543210f1", 16));
        integers(new BigInteger(bytes("twelve bytes")), new BigInteger(1, bytes("pear")));
        integers(new BigInteger(40, new Random(3)), new BigInteger(bytes("a longer divisor"), 2, 9));
        BigInteger prime = BigInteger.valueOf(1_000_003);
        keep(BigInteger.valueOf(4711).modInverse(prime), prime.sqrt(), prime.intValueExact(), prime.longValueExact());
        rejects(ArithmeticException.class, () -> prime.divide(BigInteger.ZERO));
        decimals(new BigDecimal("1234.5600"), BigDecimal.valueOf(25, 1));
        decimals(new BigDecimal("-98765432109876543210.0123456789"), new BigDecimal(new BigInteger("16"), 3));
        decimals(new BigDecimal(0.1), new BigDecimal(400));
        decimals(BigDecimal.valueOf(19.99), new BigDecimal("1.25E+3".toCharArray()));
        decimals(new BigDecimal(9_000_000_000L), new BigDecimal(BigInteger.ONE.shiftLeft(70)));
        MathContext rough = new MathContext(3);
        keep(new BigDecimal("2.71828", rough), new BigDecimal(3.14159, rough), new BigDecimal(12_345, rough));
        keep(new BigDecimal(987_654_321L, rough), new BigDecimal(prime, rough), new BigDecimal(prime, 2, rough));
        keep(new BigDecimal("x12.75y".toCharArray(), 1, 5), new BigDecimal("6.0221".toCharArray(), rough));
        BigDecimal whole = BigDecimal.valueOf(120L);
        keep(whole.toBigIntegerExact(), whole.longValueExact(), whole.intValueExact(), whole.shortValueExact());
        keep(whole.byteValueExact(), whole.sqrt(rough));
        rejects(ArithmeticException.class, () -> whole.divide(new BigDecimal(7)));
        random();
    }

    private static void integers(BigInteger a, BigInteger b) {
        keep(a.add(b), a.subtract(b), a.multiply(b), a.divide(b), a.remainder(b), a.divideAndRemainder(b), a.mod(b));
        keep(a.pow(3), a.gcd(b), a.modPow(BigInteger.valueOf(17), b), a.abs(), a.negate(), a.min(b), a.max(b));
        keep(a.and(b), a.or(b), a.xor(b), a.andNot(b), a.not(), a.shiftLeft(37), a.shiftRight(5));
        keep(a.setBit(9), a.clearBit(1), a.flipBit(70), a.testBit(2), a.bitLength(), a.bitCount(), a.getLowestSetBit());
        keep(a.signum(), a.compareTo(b), a.equals(b), a.hashCode(), a.toString(), a.toString(36), a.toByteArray());
        keep(a.intValue(), a.longValue(), a.floatValue(), a.doubleValue());
    }

    @SuppressWarnings("deprecation")
    private static void decimals(BigDecimal a, BigDecimal b) {
        MathContext context = new MathContext(12, RoundingMode.HALF_EVEN);
        keep(a.add(b), a.subtract(b), a.multiply(b), a.divide(b), a.remainder(b), a.divideAndRemainder(b), a.pow(2));
        keep(a.add(b, context), a.subtract(b, context), a.multiply(b, context), a.divide(b, context));
        keep(a.divide(b, 4, RoundingMode.UP), a.divide(b, RoundingMode.FLOOR), a.divideToIntegralValue(b));
        keep(a.divide(b, 3, BigDecimal.ROUND_DOWN), a.divide(b, BigDecimal.ROUND_UP), a.pow(3, context));
        keep(a.abs(), a.abs(context), a.negate(), a.negate(context), a.plus(), a.plus(context), a.round(context));
        keep(a.setScale(60), a.setScale(1, RoundingMode.HALF_UP), a.setScale(2, BigDecimal.ROUND_CEILING));
        keep(a.movePointLeft(2), a.movePointRight(3), a.scaleByPowerOfTen(4), a.stripTrailingZeros(), a.ulp());
        keep(a.min(b), a.max(b), a.signum(), a.scale(), a.precision(), a.unscaledValue(), a.compareTo(b), a.equals(b));
        keep(a.hashCode(), a.toString(), a.toPlainString(), a.toEngineeringString(), a.toBigInteger());
        keep(a.intValue(), a.longValue(), a.floatValue(), a.doubleValue());
    }

    private static void random() {
        Random random = new Random(2024);
        byte[] noise = new byte[6];
        random.nextBytes(noise);
        keep(noise, random.nextInt(), random.nextInt(100), random.nextInt(64), random.nextLong(), random.nextBoolean());
        random.setSeed(99);
        keep(random.nextFloat(), random.nextDouble(), random.nextGaussian(), random.ints(3, 1, 7).toArray());
    }
}
