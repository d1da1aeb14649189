<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.flussnative</groupId>
    <artifactId>fluss-flink-native-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>fluss-test-cluster</artifactId>
  <description>Real Fluss servers as child processes, for tests, demo and benchmark.</description>

  <dependencies>
    <!-- Only the child processes load it. -->
    <dependency>
      <groupId>org.apache.fluss</groupId>
      <artifactId>fluss-server</artifactId>
      <version>${fluss.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.fluss</groupId>
      <artifactId>fluss-flink-1.20</artifactId>
      <version>${fluss.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <version>${slf4j.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <!-- Later versions read each jar's POM, and those of Fluss's plugins do not resolve. -->
        <version>2.8</version>
        <executions>
          <execution>
            <id>server-jars</id>
            <phase>process-resources</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}/server</outputDirectory>
              <stripVersion>true</stripVersion>
              <artifactItems>
                <artifactItem>
                  <groupId>org.apache.fluss</groupId>
                  <artifactId>fluss-server</artifactId>
                  <version>${fluss.version}</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.fluss</groupId>
                  <artifactId>fluss-fs-s3</artifactId>
                  <version>${fluss.version}</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.slf4j</groupId>
                  <artifactId>slf4j-api</artifactId>
                  <version>${slf4j.version}</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.slf4j</groupId>
                  <artifactId>slf4j-simple</artifactId>
                  <version>${slf4j.version}</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.fluss</groupId>
                  <artifactId>fluss-lake-paimon</artifactId>
                  <version>${fluss.version}</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.paimon</groupId>
                  <artifactId>paimon-flink-1.20</artifactId>
                  <version>1.3.1</version>
                </artifactItem>
                <!-- Paimon finds the rest of Hadoop, in this version, in fluss-fs-s3. -->
                <artifactItem>
                  <groupId>org.apache.hadoop</groupId>
                  <artifactId>hadoop-hdfs-client</artifactId>
                  <version>3.3.4</version>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <classpathDependencyExcludes>org.apache.fluss:fluss-server</classpathDependencyExcludes>
          <additionalClasspathElements>${project.build.directory}/server/fluss-fs-s3.jar</additionalClasspathElements>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
