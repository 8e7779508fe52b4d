import { type BufferGeometry, Mesh, MeshLambertMaterial, type MeshLambertMaterialParameters } from "three";

/** A matt mesh that casts and takes shadows. */
export function solid(
  geometry: BufferGeometry,
  colour: string | MeshLambertMaterialParameters,
  x = 0,
  y = 0,
  z = 0,
): Mesh {
  const mesh = new Mesh(
    geometry,
    new MeshLambertMaterial(typeof colour === "string" ? { color: colour } : colour),
  );
  mesh.position.set(x, y, z);
  mesh.castShadow = true;
  mesh.receiveShadow = true;
  return mesh;
}
